"""How much each word and sentence bears on a user's query."""
