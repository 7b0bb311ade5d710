"""Serves a folder as GitHub serves a release: through a redirect to a signed URL. Prints its port."""

import functools
import sys
from http.server import HTTPServer, SimpleHTTPRequestHandler

SIGNATURE = "?sig=a%2Bb%2F%3D&rscd=attachment%3B+filename%3Dgpu-ci"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.endswith(SIGNATURE):
            super().do_GET()
        elif "?" in self.path:
            self.send_error(403, "the signature was changed")
        else:
            self.send_response(302)
            self.send_header(
                "Location", f"http://{self.headers['Host']}{self.path}{SIGNATURE}"
            )
            self.send_header("Content-Length", "0")
            self.end_headers()


server = HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
