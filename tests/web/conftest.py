import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytest.importorskip("fastapi", reason="needs the web extra")
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
# Chromium's own toolbar is a web page, which would take most of the time of opening a tab. This flag replaces
# Playwright's, so the second list repeats what matters of that.
TOOLBAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI"
TOOLBAR += ",WebUIReloadButton,SpareRendererForSitePerProcess"
PLAYWRIGHTS = "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding"
PLAYWRIGHTS += ",HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,OptimizationHints,AimEnabled"
PLAYWRIGHTS += ",NetworkTimeServiceQuerying,PreconnectToSearch,ThirdPartyStoragePartitioning"
FLAGS += f" --disable-features={TOOLBAR},{PLAYWRIGHTS}"

# Without a graphics card, drawing the moving progress bar would take the processor from the job behind it.
NO_ANIMATION = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("progress { appearance: none } * { caret-color: transparent }");
    document.adoptedStyleSheets = [sheet];
}"""


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture(scope="session")
def cif():
    from pymatgen.core import Lattice, Structure

    rock_salt = Structure.from_spacegroup(225, Lattice.cubic(6.02), ["Sr", "S"], [[0] * 3, [0.5] * 3])
    return rock_salt.to(fmt="cif").encode()


@pytest.fixture(scope="session")
def folder(tmp_path_factory, cif):
    """The server's working folder, with files that no request may reach."""
    path = tmp_path_factory.mktemp("server")
    (path / "private").mkdir()
    (path / "private" / "there.cif").write_bytes(cif)
    (path / "facts").write_text("formula,emission\nsecret,1\n")
    return path


@contextmanager
def serving(folder):
    """The address of a real `lumiscout serve`, which must stop cleanly on Ctrl-C."""
    command = [sys.executable, "-m", "lumiscout", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split()[3].rstrip("/")
        finally:
            server.send_signal(signal.SIGINT if sys.platform != "win32" else signal.SIGTERM)
            try:
                assert "Traceback" not in server.communicate(timeout=30)[1]
            finally:
                server.kill()


@pytest.fixture(scope="session")
def address(folder, _empty_data_folder):
    with serving(folder) as address:
        yield address


@pytest.fixture
def serve(folder):
    """Starts a server of the test's own, in its environment."""
    return lambda: serving(folder)


@pytest.fixture(params=["without data", "with data"])
def either_address(request, address, folder):
    if request.param == "without data":
        yield address
        return
    request.getfixturevalue("public_data")
    with serving(folder) as other:
        yield other


@pytest.fixture(scope="session")
def client(address):
    import httpx

    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def finished(client):
    """The last status of the job that a response started."""

    def wait(response):
        assert response.status_code == 202, response.text
        job = response.json()
        while job["state"] in ("waiting", "running"):
            time.sleep(0.1)
            job = client.get(f"/api/jobs/{job['id']}").json()
        return job

    return wait


@pytest.fixture(scope="package")
def browser():
    """One for all tests of this folder. It ends with them, because its event loop would hinder Dask's."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS.split())
        yield browser
        browser.close()


@pytest.fixture
def tab(browser, address):
    """A tab that must see no script error, no breach of the page's policy and no request to elsewhere."""
    context, faults = browser.new_context(base_url=address), []
    context.add_init_script(NO_ANIMATION)
    page, own = context.new_page(), ("http://127.0.0.1:", "data:", "file:", "blob:")
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    yield page
    context.close()
    assert not faults
