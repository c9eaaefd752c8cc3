import json
import os
import subprocess
import sys
import zipfile

PACKAGES = ("recovery", "extractors")


def test_the_wheel_holds_every_file_and_runs_the_main_job(pytestconfig, samples, tmp_path):
    root, unpacked = pytestconfig.rootpath, tmp_path / "unpacked"
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=root, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(unpacked)
    assert _files(unpacked) == _files(root)
    assert "extractors/llm/prompt.md" in _files(unpacked)

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(unpacked)}
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=environment, encoding="utf-8")

    assert python("-c", "import recovery; print(recovery.__file__)").startswith(str(unpacked))
    sample = samples / "advisory"
    job = [sample / "hung.jsonl", "--workspace", sample / "workspace", "--no-index", "--json"]
    report = json.loads(python("-m", "recovery", *job))
    assert report["verdict"] == "recover"
    assert any(item["kind"] == "decision" for item in report["items"])


def _files(root):
    paths = (path.relative_to(root) for name in PACKAGES for path in (root / name).rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)}
