import json

from tests.support.commands import run


def doctor(root, **env):
    result = run(root, "doctor", "--json", env=env)
    return result.exit_code, {found["check"]: found for found in map(json.loads, result.stdout.splitlines())}


def test_a_sound_installation_has_no_problem(tmp_path):
    status, findings = doctor(tmp_path / "data")
    assert status == 0
    assert findings["Recognition"]["detail"].startswith("found ")
    assert findings["Redis"]["status"] == "ok" and findings["Service"]["status"] == "absent"


def test_what_is_missing_or_damaged_is_named_with_its_remedy(tmp_path):
    old_redis = tmp_path / "redis-server"
    old_redis.write_text("#!/bin/sh\necho 'Redis server v=6.0.16 sha=0'\n")
    old_redis.chmod(0o755)
    (tmp_path / "data").mkdir()
    (tmp_path / "data").chmod(0o755)
    (tmp_path / "data" / "catalogue.sqlite").write_bytes(b"not a database, though long enough to be taken for one" * 9)

    status, findings = doctor(tmp_path / "data", PATH=str(tmp_path), COVERFINDER_OCR_MODELS=str(tmp_path))

    assert status == 1
    for check, words in {
        "Redis": "is not Redis 6.2 or later. Get a newer one with",
        "Chromium": "apt install chromium",
        "Recognition": "*det*.onnx",
        "Data folder": "chmod 700",
        "Catalogue": "coverfinder restore",
        "Index": "coverfinder rebuild",
    }.items():
        assert findings[check]["status"] != "ok" and words in findings[check]["detail"]
