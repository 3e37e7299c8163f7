"""A proxy that is a browser's whole network: it leads to the test's own service, and nowhere else."""

import http.client
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_REPORTER = b"""
const report = (fault) => fetch("/faults", { method: "POST", body: String(fault) });
addEventListener("error", (event) => report(`${event.message} at ${event.filename}:${event.lineno}`));
addEventListener("unhandledrejection", (event) => report(event.reason));
addEventListener("securitypolicyviolation", (event) => report(`${event.violatedDirective} ${event.blockedURI}`));
"""


class HomeNetwork(ThreadingHTTPServer):
    """It also adds a script to the page that reports its faults, since only Chromium's driver keeps a log."""

    def __init__(self, host, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.name, self.service_port = f"{host}:{port}", port
        self.address = f"127.0.0.1:{self.server_port}"
        self.is_cut = False
        self.faults, self.refused = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        network, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if address.netloc != network.name:
            network.refused.append(self.path)
        elif address.path == "/faults":
            network.faults.append(body.decode())
            self.answer(204, [], b"")
        elif address.path == "/reporter.js":
            self.answer(200, [("Content-Type", "text/javascript")], _REPORTER)
        elif not (network.is_cut and address.path.startswith(("/api/", "/healthz"))):
            with closing(http.client.HTTPConnection("127.0.0.1", network.service_port)) as service:
                service.request(self.command, self.path.removeprefix(f"http://{network.name}"), body, self.headers)
                reply = service.getresponse()
                content = reply.read()
            if address.path == "/":
                content = content.replace(b"<title>", b'<script src="/reporter.js"></script><title>')
            self.answer(reply.status, reply.getheaders(), content)

    do_CONNECT = do_DELETE = do_GET = do_PATCH = do_POST = do_PUT = relay

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("connection", "content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        with suppress(ConnectionError):  # the page has moved on
            self.end_headers()
            self.wfile.write(content)
