//! Django's management commands, each of which has a parser of its own.

use super::framework::Framework;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "django",
    syntax: super::argparse::FRAMEWORK.syntax,
    reader: reader_files!["python/cli2mcp_reader/django_hook.py"],
    ..Framework::BASE
};
