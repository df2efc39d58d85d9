"""The kinds of pair that can be counted. docs/pairings.md defines them; each is one file here."""
