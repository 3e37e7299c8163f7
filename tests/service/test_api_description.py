"""Schemathesis makes requests from the OpenAPI description. No worker runs, so no made-up source is ever crawled."""

import os

import hypothesis
import pytest
import schemathesis
from schemathesis.specs.openapi import checks

from coverfinder.base.settings import DataFolder
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.photos import display_photo
from tests.support.service import TOKEN, Service, api_client, bare_redis

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))  # for each operation, valid and invalid each
HEADERS = {"Authorization": f"Bearer {TOKEN}"}
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def folder(library, tmp_path_factory):
    """A library with a scan of two known books and an unknown one."""
    root = library(tmp_path_factory.mktemp("fuzzing") / "data")
    photo = root.with_name("shelf.jpg")
    photo.write_bytes(as_jpeg(display_photo(CLASSICS[1:4], (900, 500)).image))
    Service(root).run("scan", "--place", "Hall", photo).check_returncode()
    return DataFolder(root)


def fuzz(operation, mode, reset):
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    @hypothesis.settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def ask(case):
        reset()
        for name, value in (case.path_parameters or {}).items():
            if isinstance(value, int) and value % 4 != 3:  # most ids should name something, to get past the 404
                case.path_parameters[name] = 1
        case.call_and_validate(headers=HEADERS, checks=CHECKS)

    ask()


def test_no_request_breaks_the_server_or_gets_a_reply_that_is_not_described(folder, subtests):
    untouched = folder.catalogue.read_bytes()
    with bare_redis(folder.root):
        app = api_client(folder.root).application
        description = schemathesis.openapi.from_wsgi("/api/openapi.json", app, headers=HEADERS)
        # /healthz is right to answer 503 here.
        operations = [found.ok() for found in description.exclude(path="/healthz").get_all_operations()]
        assert len(operations) > 40
        for operation in operations:
            takes_input = operation.body or operation.query
            for mode in schemathesis.GenerationMode if takes_input else [schemathesis.GenerationMode.POSITIVE]:
                with subtests.test(f"{operation.label}, {mode.value}"):
                    fuzz(operation, mode, lambda: folder.catalogue.write_bytes(untouched))
