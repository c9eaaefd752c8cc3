"""Print the nightly `recover index` job for this machine's scheduler, or install or remove it."""

import argparse

from recovery.agents.schedule import schedulers
from recovery.agents.schedule.job import nightly_job
from recovery.cli.output import DONE, print_json, print_text, warn


def configure(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--install", action="store_true", help="add the job, or bring it up to date")
    action.add_argument("--remove", action="store_true", help="take the job out")
    parser.add_argument("--at", default="03:30", metavar="HH:MM", help="local time (default: %(default)s)")
    parser.add_argument("--with", dest="scheduler", choices=schedulers.SCHEDULERS, help="default: this platform's")


def run(arguments: argparse.Namespace) -> int:
    if arguments.remove:
        return _remove(arguments)
    job = nightly_job(arguments.at)
    name = arguments.scheduler or schedulers.default_scheduler()
    texts = schedulers.SCHEDULERS[name].texts(job)
    if arguments.install:
        schedulers.SCHEDULERS[name].install(job)
    if arguments.json:
        about = {"scheduler": name, "at": job.at, "command": job.command, "environment": job.environment}
        print_json(about | {"texts": texts, "installed": arguments.install})
    elif arguments.install:
        print_text(f"`recover index` now runs daily at {job.at}, through {name}. To undo: recover schedule --remove")
    else:
        print_text("\n".join(f"# {place}\n{text}" if len(texts) > 1 else text for place, text in texts.items()))
        if name == "schtasks":
            warn(f"Run that in Command Prompt. If you changed {', '.join(job.environment)}, keep it with `setx`.")
        else:
            warn(f"Nothing was changed. Add --install to give this job to {name}.")
    return DONE


def _remove(arguments: argparse.Namespace) -> int:
    removed = schedulers.remove(arguments.scheduler)
    if arguments.json:
        print_json({"removed": removed})
    else:
        print_text(f"Removed the nightly job from {' and '.join(removed)}." if removed else "No job was installed.")
    return DONE
