"""The Celery workers: matching, writing to the library, crawling, and the schedule."""
