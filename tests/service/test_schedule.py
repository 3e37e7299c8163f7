import json
import time
from datetime import datetime, timedelta

import pytest
from celery.beat import Service as Beat

from coverfinder.base.settings import DataFolder, Settings
from coverfinder_worker.app import create_beat


@pytest.fixture
def settings(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        yield Settings(DataFolder(tmp_path))
    time.tzset()


def entries(settings):
    app = create_beat(settings)
    scheduler = Beat(app, schedule_filename=app.conf.beat_schedule_filename, scheduler_cls=app.conf.beat_scheduler)
    return scheduler.scheduler.schedule


def test_the_backup_is_made_in_the_local_night(settings):
    due, wait_s = entries(settings)["nightly backup"].is_due()
    assert not due and datetime.fromtimestamp(time.time() + wait_s + 1).hour == 2


def test_what_fell_due_while_the_machine_was_off_runs_at_the_next_start(settings):
    path = settings.folder.service / "schedule.json"
    entries(settings)
    earlier = (datetime.now().astimezone() - timedelta(days=2)).isoformat()
    path.write_text(json.dumps(dict.fromkeys(json.loads(path.read_text()), earlier)))
    assert {"nightly backup", "clear away"} <= {name for name, entry in entries(settings).items() if entry.is_due()[0]}


def test_a_damaged_schedule_starts_afresh(settings):
    entries(settings)
    (settings.folder.service / "schedule.json").write_bytes(b"\0\0")
    assert not entries(settings)["nightly backup"].is_due()[0]
