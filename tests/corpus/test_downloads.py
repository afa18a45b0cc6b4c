import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from smtflow.core.errors import InputError
from smtflow.corpus.reading import read_pairs, read_test_set
from smtflow.experiment.run import Run
from smtflow.settings.corpus import CorpusEntry
from smtflow.steps.sets import read_named_set

FILES = {"/a.csv.gz": gzip.compress(b"en,de\ndog,Hund\n"), "/de/a": b"Tor\n", "/en/a": b"gate\n"}
TABLE, GERMAN, ENGLISH = (hashlib.sha256(content).hexdigest() for content in FILES.values())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path, _, query = self.path.partition("?")
        content = FILES.get(path, b"")
        self.send_response(302 if query == "moved" else 200 if content else 404)
        self.send_header("Location", path)
        self.send_header("Content-Length", str(len(content) + (query == "cut")))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SMTFLOW_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_fetched_once_and_again_if_damaged(server, tmp_path):
    entry = CorpusEntry(file=f"{server.url}/a.csv.gz?moved", sha256=TABLE.upper())
    assert [read_pairs(entry, "de", "en").source for _ in range(2)] == [["Hund"], ["Hund"]]
    assert server.requests == ["/a.csv.gz?moved", "/a.csv.gz"]
    (tmp_path / "cache/downloads" / TABLE / "a.csv.gz").write_text("damaged")
    assert read_test_set(entry, "de", "en").references == [["dog"]]


@pytest.mark.parametrize(
    ("path", "checksum", "message"),
    [
        ("/a.csv.gz", GERMAN, f"its SHA-256 is {TABLE}"),
        ("/b.csv", TABLE, "download failed .*404"),
        ("/a.csv.gz?cut", TABLE, "1 bytes early"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, path, checksum, message):
    with pytest.raises(InputError, match=message):
        read_pairs(CorpusEntry(file=server.url + path, sha256=checksum), "de", "en")
    assert list((tmp_path / "cache/downloads").iterdir()) == []


def test_a_run_downloads_and_a_dry_run_does_not(server, tmp_path, smtflow):
    config = tmp_path / "config.yaml"
    config.write_text(f"""source: de
target: en
corpus:
  train: [{{file: "{server.url}/a.csv.gz", sha256: {TABLE}}}]
  dev: {{source: "{server.url}/de/a", target: "{server.url}/en/a", sha256: [{GERMAN}, {ENGLISH}]}}
""")
    assert f"would first download {server.url}/a.csv.gz" in smtflow("run", config, "--dry-run").stderr
    foreseen = Run(config).wanted
    assert server.requests == []
    smtflow("run", config, "--", "--until", "align_sentences")
    run = Run(config, may_download=True)
    assert sorted(server.requests) == sorted(FILES)
    assert run.wanted == foreseen
    dev = run.experiments["main"].jobs["tune"].inputs["set"]
    assert dev.files == {str(tmp_path / "downloads" / sha / "a"): sha for sha in (GERMAN, ENGLISH)}
    assert read_named_set(dev).references == [["gate"]]
