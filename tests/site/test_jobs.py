import errno
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from processing.errors import InputError
from studies.jobs.attempt import OUR_FAULT, Attempt, work_off
from studies.jobs.models import KEPT_DYING, Job
from studies.jobs.queueing import enqueue
from studies.labs.models import Lab


def add_lab(attempt, name):
    with attempt.finishing():
        Lab.objects.create(name=name)


def fail(attempt, expected):
    raise InputError("the video is upside down") if expected else KeyError("secret detail")


def work_until_stopped(attempt):
    Job.objects.cancel("me")
    for _ in range(200):
        attempt.report(0.5)
        time.sleep(0.05)
    Lab.objects.create(name="never stopped")


def job(task, owner="me", **arguments):
    return enqueue(f"{__name__}.{task.__name__}", owner=owner, **arguments)


def claim():
    return Job.objects.claim_next("analysis", "worker")


def let_workers_die():
    Job.objects.update(beat_at=timezone.now() - timedelta(minutes=1))
    Job.objects.requeue_stale()


def test_a_job_is_claimed_once_and_only_after_those_it_waits_for():
    first = job(fail, expected=True)
    second = job(add_lab, name="a", after=[first])
    job(add_lab, name="b", queue="playback")

    claimed = claim()
    assert (claimed, claim()) == (first, None)
    Attempt(claimed).run()
    assert (claim(), claim()) == (second, None)


@pytest.mark.parametrize(("expected", "error"), [(True, "the video is upside down"), (False, OUR_FAULT)])
def test_a_job_fails_alone_with_words_for_the_user(expected, error):
    job(fail, expected=expected)
    job(add_lab, name="a")

    work_off("analysis", "worker")

    assert list(Job.objects.order_by("pk").values_list("status", "error")) == [("failed", error), ("done", "")]


def test_a_worker_that_was_given_up_for_dead_cannot_store_its_result():
    job(add_lab, name="once")
    slow = Attempt(claim())
    Job.objects.requeue_stale()
    assert claim() is None
    let_workers_die()
    fresh = Attempt(claim())

    slow.run()
    assert not Lab.objects.exists()
    fresh.run()
    assert (Lab.objects.count(), Job.objects.get().status) == (1, "done")


def test_a_job_that_keeps_killing_its_worker_is_given_up_but_stopping_gazeweb_does_not_count():
    job(add_lab, name="a")
    for _ in range(5):
        claim()
        Job.objects.release("worker")
    for _ in range(3):
        assert claim()
        let_workers_die()

    assert (Job.objects.get().status, Job.objects.get().error) == ("failed", KEPT_DYING)


def test_cancelling_stops_work_under_way_and_spares_what_others_wait_for():
    job(work_until_stopped)
    shared = job(add_lab, name="shared")
    job(add_lab, name="mine")
    job(add_lab, name="theirs", owner="them", after=[shared])

    work_off("analysis", "worker")

    assert [lab.name for lab in Lab.objects.all()] == ["shared", "theirs"]


def meet_a_full_disk(attempt):
    raise OSError(errno.ENOSPC, "full")


def test_a_job_waits_out_a_full_disk_and_is_not_blamed():
    job(meet_a_full_disk)

    work_off("analysis", "worker")

    assert list(Job.objects.values_list("status", "error", "deaths")) == [("queued", "the server's disk is full", 0)]
    Job.objects.update(held_until=timezone.now())
    assert claim()


def test_shares_take_turns_however_much_one_has_queued():
    for owner in "aaaaabbc":
        job(add_lab, owner, name="")
    order = ""
    while claimed := claim():
        order += claimed.owner
        Job.objects.filter(pk=claimed.pk).end("done")

    assert order == "abcabaaa"


def test_long_jobs_leave_a_process_free_and_a_short_one_goes_first():
    first, second, _ = (job(add_lab, name="") for _ in range(3))
    assert [Job.objects.claim_next("analysis", "worker", 2) for _ in range(3)] == [first, second, None]

    short = job(add_lab, name="", short=True)

    assert Job.objects.claim_next("analysis", "worker", 2) == short
