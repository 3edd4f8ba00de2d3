//! No help text may panic or stall the parser, or give an option without a flag.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = cli2mcp::__fuzz::clean(bytes);
    for path in [&[][..], &["sub".to_owned()]] {
        let command = cli2mcp::__fuzz::read_command(&text, "tool", path);
        assert!(command.options.iter().all(|option| !option.key().is_empty()));
    }
});
