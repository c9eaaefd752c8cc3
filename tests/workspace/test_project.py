import shutil

from recovery import project_key
from recovery.memory.projects.identity import project_at
from recovery.workspace.folder import Workspace
from tests.conftest import Repo


def test_worktrees_subfolders_and_moved_clones_are_one_project(repo, tmp_path):
    repo.write("src/a.py", "")
    repo.commit("Start")
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    shutil.copytree(repo.root, tmp_path / "moved")
    folders = [repo.root, repo.root / "src", tmp_path / "tree", tmp_path / "moved"]
    assert len({project_at(folder).key for folder in folders}) == 1


def test_namesakes_are_different_projects(repo, tmp_path):
    other = Repo(tmp_path / "elsewhere" / repo.root.name)
    repo.commit("Start one")
    other.commit("Start another")
    assert project_at(repo.root).key != project_at(other.root).key


def test_with_no_commit_the_remote_is_the_key_however_it_is_reached(repo, tmp_path):
    other = Repo(tmp_path / "other")
    repo.git("remote", "add", "origin", "git@example.com:team/shop.git")
    other.git("remote", "add", "origin", "https://me@example.com/team/shop")
    assert project_at(repo.root).key == project_at(other.root).key


def test_a_path_from_another_machine_finds_its_file(repo):
    repo.write("api/model.py", "")
    repo.write("model.py", "")
    paths = ["/Users/kim/shop/api/model.py", "C:\\shop\\model.py", "/etc/hosts"]
    assert Workspace(repo.root).resolve(paths) == ["api/model.py", "model.py"]


def test_uncommitted_files_are_relative_to_a_named_subfolder(repo):
    repo.write("app/new file.py", "")
    repo.write("outside.py", "")
    assert Workspace(repo.root / "app").uncommitted == ["new file.py"]


def test_the_project_key_follows_the_repository(repo):
    inner = repo.write("src/a.py", "").parent
    before = project_key(inner)
    repo.commit("Start")
    assert before != project_key(inner) == project_key(repo.root) == project_at(repo.root).key
    first = project_key(inner)
    shutil.move(repo.root / ".git", repo.root.parent / "old")
    repo.git("init", "-q")
    repo.commit("Start again")
    assert first != project_key(inner) == project_at(repo.root).key
