//! No spec file may panic the parser, and what we write from one must open again unchanged.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(written) = cli2mcp::__fuzz::rewrite(text) {
        assert_eq!(cli2mcp::__fuzz::rewrite(&written), Ok(written));
    }
});
