//! A [`Policy`](crate::filter::Policy) as a milter for Postfix or Sendmail.
//!
//! ```no_run
//! let server = mhtml::milter::Milter::new(mhtml::filter::Policy::default())
//!     .log(|line| eprintln!("{line}"))
//!     .bind("inet:127.0.0.1:8897")?;
//! let control = server.control(); // for another thread to reload or stop it
//! server.run()?;
//! # Ok::<(), mhtml::Error>(())
//! ```

pub use crate::filter::milter::{Control, Milter, Server};
