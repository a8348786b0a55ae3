"""The hook in pre-commit itself, and the steps of the example workflow."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from harness import (GIT, PROGRAM, call, commit_all, edit, folder, must, run_all, runner, tests_in)

ROOT = Path(os.environ["PROJECT"])
ON_PATH = {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}


@contextlib.contextmanager
def invoices():
    with folder() as here:
        shutil.copytree(ROOT / "examples/invoices", here / "project/db")
        yield here / "project", here / "project/db/queries/invoices.sql"


def test_the_hook_stops_a_commit_that_changes_behaviour():
    with invoices() as (project, queries), folder() as hooks:
        env = ON_PATH | {"PRE_COMMIT_HOME": str(hooks / "cache"), "GIT_CONFIG_GLOBAL": os.devnull}
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
        commit_all(hooks)
        revision = must(hooks, "git", "rev-parse", "HEAD").strip()
        (project / ".pre-commit-config.yaml").write_text(
            f"repos: [{{repo: {hooks}, rev: '{revision}', hooks: [{{id: sqlattest-review}}]}}]")
        must(project, "git", "init")
        must(project, runner("pre-commit"), "install", env=env)
        must(project, "git", "add", "--all")
        commit = [*GIT, "commit", "--all", "--message", "test"]
        assert "Passed" in must(project, *commit, env=env)
        edit(queries, "due < sqlc.arg(today)", "sqlc.arg(today) > due")
        assert "Passed" in must(project, *commit, env=env)
        edit(queries, "> due", ">= due")
        status, output = call(project, *commit, env=env)
        assert status == 1 and "ListOverdue: It behaves differently" in output, output


def test_the_workflow_writes_a_summary_and_annotates():
    summary, review = re.findall(r"run: (sqlattest .*)",
                                 (ROOT / "examples/invoices/workflow.yml").read_text())
    with invoices() as (project, queries):
        env = ON_PATH | {"GITHUB_STEP_SUMMARY": str(project / "summary")}
        commit_all(project)
        edit(queries, "due < ", "due <= ")
        commit_all(project)
        must(project, "bash", "-c", summary, env=env)
        assert "ListOverdue" in (project / "summary").read_text()
        status, output = call(project, "bash", "-c", review, env=env)
        assert status == 1 and "::error file=db/queries/invoices.sql,line=4" in output, output


run_all(tests_in(globals()))
