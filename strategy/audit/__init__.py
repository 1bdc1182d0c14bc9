"""What makes an entry one that the daemon could have written.

`fields` and `accounts` need only the portfolios, so they run before each entry is stored as well as in
`verify`. `sequence` and `skill` need every earlier entry, so only `verify` runs them.

A check must pass whatever any release wrote. One that format 1 could fail applies only where `strict`.
"""
