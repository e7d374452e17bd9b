"""Events and reminders. Each item's iCalendar text is the truth; the tables beside it are an index."""
