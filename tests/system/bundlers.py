"""The npm package under the tools that people build with. .ci/bindings runs this on a folder where it is installed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROJECT, free_port, serving

USER = Path(os.environ["PACKAGE_USER"])
TOOLS = PROJECT / "bindings/js/node_modules"
TITLE = 'parse("Subject: Hi\\n\\n").then((message) => message'
FILES = {
    "index.html": "<script type=module src=/main.js></script>",
    "main.js": f"""import {{ parse }} from "mhtml";
        const worker = new Worker(new URL("./worker.js", import.meta.url), {{ type: "module" }});
        worker.onmessage = ({{ data }}) => {TITLE}.title).then((own) => (document.title = own + data.title));""",
    "worker.js": f'import {{ parse }} from "mhtml"; {TITLE}).then((message) => postMessage(message));',
    "server.js": f'import {{ parse }} from "mhtml"; {TITLE}.title).then(console.log);',
    "server.cjs": f'const {{ parse }} = require("mhtml"); {TITLE}.title).then(console.log);',
    **dict.fromkeys(
        ["typed.mts", "typed.cts"],
        'import { parse } from "mhtml"; export const to: Promise<object[]> = parse("").then((m) => m.headers.to);',
    ),
}


@pytest.fixture(scope="module", autouse=True)
def sources():
    for name, text in FILES.items():
        (USER / name).write_text(text)


def run(*command, folder=USER):
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.mark.parametrize("mode", ["dev", "preview"])
@pytest.mark.parametrize("vite", ["vite6", "vite"])
def test_in_a_page_and_a_worker_under_vite(vite, mode, page):
    command, port = ["node", TOOLS / vite / "bin/vite.js"], free_port()
    shutil.rmtree(USER / "node_modules/.vite", ignore_errors=True)
    if mode == "preview":
        run(*command, "build")
    with serving([*command, mode, USER, "--host", "127.0.0.1", "--port", str(port)], port):
        page.goto(f"http://127.0.0.1:{port}/")
        page.wait_for_function("document.title == 'HiHi'")


@pytest.mark.parametrize("form", ["esm", "cjs"])
@pytest.mark.parametrize("source", ["server.js", "server.cjs"])
def test_a_servers_bundle_runs_with_nothing_beside_it(source, form, tmp_path):
    bundle = tmp_path / f"bundle.{form.replace('esm', 'mjs')}"
    run(TOOLS / ".bin/esbuild", source, "--bundle", "--platform=node", f"--format={form}", f"--outfile={bundle}")
    assert run("node", bundle, folder=tmp_path) == "Hi\n"


def test_require():
    assert run("node", "server.cjs") == "Hi\n"


def test_the_types_need_no_dom():
    flags = ["--strict", "--noEmit", "--module", "node16", "--lib", "es2022"]
    assert run(TOOLS / ".bin/tsc", *flags, "typed.mts", "typed.cts") == ""
