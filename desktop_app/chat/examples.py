"""A request to try for each specialist."""

EXAMPLES = {
    "calendar": "Schedule a team lunch for Friday at noon",
    "reminders": "Remind me to feed the fish every evening at 6",
    "notes": "Note that the bike lock code is 4821",
    "workout": "Ran 5k in 27:30",
    "nutrition": "Two eggs and a slice of toast for breakfast",
    "recovery": "I feel sore today. Should I work out or rest?",
}
