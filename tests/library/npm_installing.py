"""Installs the npm package away from the checkout, beside the files of npm_project."""
import shutil
import sys

from installing import BUILD, HERE, ROOT, STREAMS, run, scratch_folder

# The recordings and captures that the program's own tests build.
sys.path += [str(ROOT / "tests/e2e"), str(ROOT / "tests/redact")]

ARCHIVE = BUILD / "agui-validate.tgz"
PROGRAM = BUILD / "agui-proxy"
TOOLS = ROOT / "node_modules"
COMMAND = "node_modules/.bin/agui-validate"
DENO = ["deno", "run", "--quiet", "--allow-all"]


def install(test_class):
    """Returns the project's folder."""
    folder = scratch_folder(test_class)
    # Node looks in parent folders too, so Vite and the runners need not be downloaded again.
    (folder / "node_modules").symlink_to(TOOLS)
    project = shutil.copytree(HERE / "npm_project", folder / "project")
    shutil.copytree(STREAMS, project / "streams")
    for shared in ["support/server.mjs", "page/browsers.mjs"]:
        shutil.copy(ROOT / "tests" / shared, project)
    (project / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", "--no-update-notifier", "--cache",
        folder / "cache", ARCHIVE, cwd=project)
    return project


def deno_environment(project):
    return {"DENO_DIR": str(project.parent / "deno"), "DENO_NO_UPDATE_CHECK": "1"}
