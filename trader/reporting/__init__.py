"""The public figures, computed once for the site, its JSON API and the CLI. They only read."""
