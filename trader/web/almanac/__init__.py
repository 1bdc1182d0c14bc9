"""The almanac's pages. Only `section` may be imported without the almanac extra."""
