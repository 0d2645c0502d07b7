//! Gives the shared library the name under which it is installed.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => {}
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libmhtml.0.dylib"),
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libmhtml.so.0"),
    }
}
