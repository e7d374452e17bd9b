"""CalDAV accounts, subscriptions and the linked notes folder."""
