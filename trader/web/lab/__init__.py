"""The Lab's pages, which are part of the almanac's newspaper."""
