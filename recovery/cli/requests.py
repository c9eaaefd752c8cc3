"""What the command says of requests that have no answer."""

from extractors.llm import Request
from extractors.llm.exchange import ExchangeModel
from recovery.cli.output import print_json, print_text, warn
from recovery.options import Options

WAITING = 75


def show_waiting(requests: list[Request], options: Options, *, as_json: bool) -> int:
    paths = list(dict.fromkeys(map(ExchangeModel(options.model.partition(":")[2]).paths, requests)))
    message = (
        f"Waiting for {len(paths)} {'answer' if len(paths) == 1 else 'answers'}. Give each NAME.request.json "
        "(`system`, `user`, `schema`) to a model, save its bare JSON answer beside it as NAME.response.json, "
        "and run the same command again."
    )
    if as_json:
        warn(message)
        waiting = [{"request": str(asked), "response": str(answered)} for asked, answered in paths]
        print_json({"complete": False, "waiting": waiting, "next": message})
    else:
        print_text("\n".join([message, *(f"  {asked}" for asked, _ in paths)]))
    return WAITING
