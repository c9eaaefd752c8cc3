from tests.builders import output_of, start_python

IMPORT = "from recovery.search.index.lance_import import import_lancedb\n"


def test_the_clients_validators_are_built_on_first_use_and_work():
    code = """
import_lancedb()
from lance_namespace import ListTablesRequest as Request
print(Request.__pydantic_complete__, Request(limit=3).limit, Request.__pydantic_complete__)
try:
    Request(limit="three")
except ValueError:
    print("refused")
"""
    assert output_of(start_python(IMPORT + code)).split() == ["False", "3", "True", "refused"]


def test_pydantic_is_the_same_for_everyone_else_throughout():
    code = """
import sys, pydantic
plain, base, seen = pydantic.validate_call, pydantic.BaseModel, set()
def look(event, _):
    if event == "import":
        seen.add((pydantic.validate_call is plain, str(base.model_config)))
sys.addaudithook(look)
import_lancedb()
print(seen)
"""
    assert output_of(start_python(IMPORT + code)) == "{(True, '{}')}"


def test_the_clients_api_is_loaded_on_first_use():
    code = """
import sys
import_lancedb()
print("urllib3" in sys.modules)
from lance_namespace_urllib3_client import TableApi
print(TableApi.__name__)
"""
    assert output_of(start_python(IMPORT + code)).split() == ["False", "TableApi"]
