//! .pst ([MS-PST](https://learn.microsoft.com/en-us/openspecs/office_file_formats/ms-pst)), read one item at a time.
//!
//! `file` finds pages and blocks, `nodes` joins blocks into the data of nodes, `heap` reads properties and tables from
//! that, and `store` makes items and folders of them. Items are found through the tree of nodes and not through the
//! folders' tables, which takes no memory and also finds what a damaged table has lost.

mod cipher;
mod file;
mod heap;
mod nodes;
mod store;

pub(crate) use store::{Store, Stored};
