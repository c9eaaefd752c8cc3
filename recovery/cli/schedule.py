"""Print the nightly `recover index` job for this machine's scheduler, or install or remove it."""

import click

from recovery.agents.schedule import schedulers
from recovery.agents.schedule.job import nightly_job
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, warn


@command(__doc__)
@click.option("--install", is_flag=True, help="add the job, or bring it up to date")
@click.option("--remove", is_flag=True, help="take the job out")
@click.option("--at", default="03:30", metavar="HH:MM", help="local time (default: 03:30)")
@click.option("--with", "scheduler", type=click.Choice(schedulers.SCHEDULERS), help="default: this platform's")
@click.option("--model", metavar="M", help="have the job read with anthropic[:NAME] or openai[:NAME]")
@click.option("--base-url", metavar="URL", help="send the requests to a compatible server")
@click.option("--max-cost", type=flags.AMOUNT, metavar="USD", help="the most that a night may spend (default: 2)")
@click.option("--batch/--no-batch", default=None, help="use the batch API (default: with a vendor's key)")
def run(
    install: bool,
    remove: bool,
    at: str,
    scheduler: str | None,
    max_cost: float | None,
    batch: bool | None,
    as_json: bool,
    **given: str | None,
) -> int:
    flags.at_most_one({"--install": install, "--remove": remove})
    if remove:
        return _remove(scheduler, as_json=as_json)
    job, advice = nightly_job(at), ""
    if given["model"] not in (None, "offline"):
        from recovery.agents.schedule.reading import with_reading

        options, caps = flags.options(given), [] if max_cost is None else ["--max-cost", str(max_cost)]
        job, advice = with_reading(job, options.model, options.base_url, caps, batch=batch)
    elif given["base_url"] or batch or max_cost is not None:
        raise click.UsageError("--base-url, --max-cost and --batch need --model.")
    name = scheduler or schedulers.default_scheduler()
    texts = schedulers.SCHEDULERS[name].texts(job)
    if install:
        schedulers.SCHEDULERS[name].install(job)
    if as_json:
        about = {"scheduler": name, "at": job.at, "command": job.command, "environment": job.environment}
        print_json(about | {"texts": texts, "installed": install})
    elif install:
        print_text(f"`recover index` now runs daily at {job.at}, through {name}. To undo: recover schedule --remove")
    else:
        print_text("\n".join(f"# {place}\n{text}" if len(texts) > 1 else text for place, text in texts.items()))
        if name == "schtasks":
            warn(f"Run that in Command Prompt. If you changed {', '.join(job.environment)}, keep it with `setx`.")
        else:
            warn(f"Nothing was changed. Add --install to give this job to {name}.")
    if advice:
        warn(advice)
    return DONE


def _remove(scheduler: str | None, *, as_json: bool) -> int:
    removed = schedulers.remove(scheduler)
    if as_json:
        print_json({"removed": removed})
    else:
        print_text(f"Removed the nightly job from {' and '.join(removed)}." if removed else "No job was installed.")
    return DONE
