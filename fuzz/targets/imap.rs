//! A server's BODYSTRUCTURE. Asking for sections comes to an end.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(mut mail) = mhtml::ImapMessage::new(input, "To: a@example.org\r\n\r\n") else { return };
    while let Ok(sections @ [_, ..]) = mail.needed().as_deref() {
        sections.iter().for_each(|section| mail.add(section, "Content-Type: text/html\r\n\r\n"));
    }
});
