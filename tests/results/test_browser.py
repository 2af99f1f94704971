import html
import json
import os
import re
import shutil
import subprocess

import pytest

from results.made_up import grid, named

# The report forbids scripts, so a page around it measures it.
PROBE = """<iframe src="report.html" width="1200" height="800"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    headings: all("h2, h3").map(each => each.innerText),
    cells: all("td").map(each => each.innerText),
    curves: all("img").map(each => each.naturalWidth && each.width),
    key: frames[0].getComputedStyle(all(".key span")[0]).color,
    bold: all("b").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    requests: frames[0].performance.getEntriesByType("resource").length,
  });
};
</script>"""


@pytest.mark.browser
def test_chromium_draws_the_report(tmp_path):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "this test needs Chromium on PATH"
    (named("<b>x</b>") + grid(["[red]", "long" * 60])).to_html(tmp_path / "report.html")
    (tmp_path / "probe.html").write_text(PROBE)
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = [
        "--headless",
        "--no-first-run",
        "--allow-file-access-from-files",
        *(f"--disable-{it}" for it in quiet),
    ]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [chromium, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    dom = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom.stdout)[1]))
    assert {"Standings", "Regret curves", "Growth of regret", "Failures"} <= set(seen["headings"])
    assert {"<b>x</b>", "[red]"} <= set(seen["cells"])
    assert min(seen["curves"]) > 200
    assert seen["key"] == "rgb(0, 114, 178)"
    assert (seen["bold"], seen["overflow"], seen["requests"]) == (0, 0, 0)
