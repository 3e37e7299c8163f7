"""Beat's memory of when each entry last ran, so that a night on which the machine was off is made up for."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

from celery.beat import Scheduler
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from coverfinder.base.files import replacing

logger = logging.getLogger(__name__)


class JsonScheduler(Scheduler):
    """Celery's own keeps pickles, which would let a data folder from elsewhere run code."""

    def __init__(self, *arguments: Any, schedule_filename: str, **options: Any) -> None:
        self._path = Path(schedule_filename)
        self._times = TypeAdapter(dict[str, AwareDatetime])
        super().__init__(*arguments, **options)

    def setup_schedule(self) -> None:
        self.merge_inplace(self.app.conf.beat_schedule)
        for name, last_run_at in self._read().items():
            if name in self.schedule:
                self.schedule[name].last_run_at = last_run_at
        self.sync()

    def sync(self) -> None:
        times = {name: entry.last_run_at for name, entry in self.schedule.items()}
        try:
            if times != self._read() and self._path.parent.is_dir():  # a data folder that is away is not made anew
                with replacing(self._path) as file:
                    file.write(self._times.dump_json(times))
        except OSError as error:  # on a full disk beat must go on, as it is what clears old files away
            logger.warning("The schedule could not be saved: %s", error)

    def _read(self) -> dict[str, datetime]:
        try:
            return self._times.validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return {}
