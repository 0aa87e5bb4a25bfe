"""Serves moto on a free loopback port while a command runs, and fails if the command leaves a table behind."""

import io
import json
import logging
import os
import subprocess
import sys
import threading

from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.test import Client

moto = DomainDispatcherApplication(create_backend_app)
lock = threading.Lock()


def one_at_a_time(environ, start_response):
    """moto takes no lock of its own, so two writes could pass one condition."""
    # A client that stalls in the middle of its body must not hold up the others.
    environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)))
    with lock:
        return moto(environ, start_response)


def tables():
    headers = {
        "Authorization": "AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/dynamodb/aws4_request",
        "X-Amz-Target": "DynamoDB_20120810.ListTables",
    }
    reply = Client(one_at_a_time).post(headers=headers, data="{}", content_type="application/x-amz-json-1.0")
    return json.loads(reply.data)["TableNames"]


logging.getLogger("werkzeug").setLevel(logging.ERROR)
# The first request loads moto's DynamoDB, which takes longer than a test should wait.
tables()
server = make_server("127.0.0.1", 0, one_at_a_time, threaded=True)
threading.Thread(target=server.serve_forever, daemon=True).start()

status = subprocess.call(sys.argv[1:], env={**os.environ, "DYNAMO_ENDPOINT": f"http://127.0.0.1:{server.port}"})
left = tables()
sys.exit(f"moto: tables were left behind: {left}" if left else status)
