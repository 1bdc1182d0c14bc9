"""The public site. It only reads the database: it holds no key and calls no feed."""
