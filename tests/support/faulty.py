"""Requests that cannot be taken as they are, for both transports."""

import pytest


def call_with(value):
    """A call of `tool` that has `value` in its arguments, and its id last, as some clients write it."""
    arguments = b'{"name":"tool","arguments":{"name":%s}}' % value
    return b'{"jsonrpc":"2.0","method":"tools/call","params":%s,"id":"mine"}' % arguments


# What is sent, the id of its answer, and a word of the error.
FAULTY_REQUESTS = [
    (b'{"id":91,"method":"ping"}', 91, "`jsonrpc`"),
    (b'{"jsonrpc":2.0,"id":"a\\"}","method":"ping"}', 'a"}', "`jsonrpc`"),
    (b'{"jsonrpc":"2.0","id":91}', 91, "`method`"),
    (b'{"jsonrpc":"2.0","id":91,"method":5}', 91, "`method`"),
    (b'{"jsonrpc":"2.0","id":1.5,"method":"ping"}', 1.5, "`id`"),
    (b'{"jsonrpc":"2.0","id":18446744073709551617,"method":"ping"}', 2**64 + 1, "`id`"),
    (b'{"jsonrpc":"2.0","id":91,"method":"tools/call","params":[1]}', 91, "`params`"),
    (b'{"jsonrpc":"2.0","id":91,"method":"ping","params":{"_meta":1}}', 91, "_meta"),
    (b'{"jsonrpc":"2.0","id":91,"method":"ping","params":{', 91, "JSON"),
    (b'[{"jsonrpc":"2.0","method":"note"},{"jsonrpc":"2.0","id":91,"method":"ping"}]', 91, "batch"),
    (call_with(rb'"\ud83d"'), "mine", "surrogate"),
    (call_with(rb'"\ude00 and more"'), "mine", "surrogate"),
    (call_with(b"1e999"), "mine", "out of range"),
    (call_with(b"NaN"), "mine", "JSON"),
    (call_with(b"[" * 100_000 + b"]" * 100_000), "mine", "too deep"),
    (call_with(b'"caf\xe9"'), "mine", "UTF-8"),
    (call_with(b'"%s"' % (b"x" * (17 << 20))), "mine", "too large"),
]
faulty_requests = pytest.mark.parametrize(
    ("line", "number", "cause"), FAULTY_REQUESTS, ids=[cause for *_, cause in FAULTY_REQUESTS]
)
