"""The queue. The database owns all state; Celery's messages carry only ids."""
