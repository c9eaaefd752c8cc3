"""Real processes, killed, starved and raced."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from recovery.operations.index.pool import Failure, Pool
from recovery.search.index.updating import current_index
from tests.operations.index.looks import assert_whole, counts, hits, stored

posix = pytest.mark.skipif(os.name != "posix", reason="signals and limits")


def start(*words, **settings):
    command = [sys.executable, "-m", "recovery", "index", "--json", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **settings)


def size(home):
    return sum(path.stat().st_size for path in home.glob("cache/*index-*/**/*") if path.is_file())


@posix
def test_kills_at_any_point_lose_nothing_and_leave_no_worker(cli, session, archive, home):
    for number in range(8):
        session(number)
    chance = random.Random(5)
    for sign in ("records/*.jsonl", "cache/index-*/rows.lance/data/*", "cache/new-index-*/rows.lance"):
        run = start(archive, *(["--rebuild"] if "new" in sign else []))
        while run.poll() is None and not any(home.glob(sign)):
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.03))
        run.kill()
        run.communicate(timeout=60)  # workers share its stderr, so this ends only when they have
    outcome = cli("index", archive, "--json")
    assert (outcome.status, sum(counts(outcome)[:2])) == (0, 8)
    assert_whole(8)
    assert not [*home.glob("records/.*"), *home.glob("cache/new-*")]


@posix
def test_a_worker_that_dies_costs_one_task():
    with closing(Pool(1)) as pool:
        answers = pool.run("recheck", [(name, 0.5) for name in "abc"])
        worker = pool._start()._process
        worker.send_signal(signal.SIGKILL)
        assert [isinstance(answer, Failure) for _, answer in answers] == [True, False, False]


@posix
@pytest.mark.parametrize("limit", [600, 4000], ids=["no record fits", "the index does not fit"])
def test_a_full_disk_is_reported_and_the_next_run_heals(cli, session, archive, limit):
    import resource

    session(1), session(2)
    run = start(archive, "--jobs", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    out, err = run.communicate(timeout=300)
    assert (run.returncode, bool(json.loads(out)["problems"]), "Traceback" in err) == (1, True, False)
    assert cli("index", archive).status == 0
    assert_whole(2)


def test_two_indexers_and_a_searcher_at_once(cli, session, archive):
    cli("index", session(0).path)
    for number in range(1, 6):
        session(number)
    runs = [start(archive, "--jobs", 1), start(archive, "--rebuild", "--jobs", 1)]
    while any(run.poll() is None for run in runs):
        table = current_index()[0]
        time.sleep(0.05)
        assert [row.text for row, _ in table.matching("marker0", {}, 5) if "marker0" in row.text] != []
        del table
        time.sleep(0.2)
    results = [json.loads(run.communicate()[0]) for run in runs]
    assert sorted((result["indexed"], result["problems"]) for result in results) == [(0, []), (5, [])]
    assert_whole(6)


@pytest.mark.parametrize("part", ["_versions/*.manifest", "data/*", "_indices/*/*"])
def test_a_corrupt_index_is_rebuilt_from_the_records_alone(cli, session, archive, home, tmp_path, monkeypatch, part):
    monkeypatch.chdir(tmp_path)
    cli("index", session(1).path)
    shutil.rmtree(archive)
    for path in home.glob(f"cache/index-*/rows.lance/{part}"):
        path.write_bytes(b"rubbish" * 20)
    outcome = cli("index", "--json")
    assert (outcome.status, outcome.json["rebuilt"], len(hits("marker1"))) == (0, True, 1)
    assert_whole(1)


def test_the_index_does_not_grow_with_runs(cli, session, home):
    cli("index", session(1).path)
    first, (record,) = size(home), stored()
    for number in range(8):
        os.utime(home / "records" / f"{record.id}.jsonl", (number, number))
        assert cli("index", record.report.session.transcript).status == 0
    assert size(home) < 1.5 * first
    assert_whole(1)
