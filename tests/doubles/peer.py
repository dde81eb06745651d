"""A proxy, a relay or a server that is slow or selective on request.

It goes into the background once it listens. An address is HOST:PORT or the path of a socket.
The tests pass this text inside single quotes, so it holds none.
"""

import argparse
import os
import socket
import threading
import time
from urllib.parse import urlsplit

parser = argparse.ArgumentParser()
parser.add_argument("role", choices=["http", "socks", "relay", "udp-relay", "server"])
parser.add_argument("listen")
parser.add_argument("--to", help="dial this address, whatever was asked for")
parser.add_argument("--delay", type=float, default=0, help="seconds before it dials")
parser.add_argument("--yes-first", action="store_true", help="say yes before the delay")
parser.add_argument("--allow", help="refuse every request that does not hold this")
parser.add_argument("--deny", help="refuse every request that holds this")
parser.add_argument("--status", default="403", help="what a server answers")
parser.add_argument("--log", help="where a server writes what it is sent")
options = parser.parse_args()


def open_socket(address, kind):
    if address.startswith("/"):
        return socket.socket(socket.AF_UNIX, kind), address
    host, port = address.rsplit(":", 1)
    return socket.socket(socket.AF_INET, kind), (host, int(port))


def dial(address, kind=socket.SOCK_STREAM):
    time.sleep(options.delay)
    if ".invalid" in address:
        raise OSError("no such host")
    far, where = open_socket(options.to or address, kind)
    far.connect(where)
    return far


def copy(source, sink):
    while data := source.recv(4096):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)


def join(near, far):
    threading.Thread(target=copy, args=(near, far)).start()
    copy(far, near)


def tunnel(near, address, yes):
    if options.yes_first:
        near.sendall(yes)
    far = dial(address)
    if not options.yes_first:
        near.sendall(yes)
    join(near, far)


def is_refused(request):
    unlisted = options.allow and options.allow not in request
    return unlisted or (options.deny and options.deny in request)


def http(near):
    request = near.recv(4096)
    method, target = request.decode().split()[:2]
    try:
        if is_refused(f"{method} {target}"):
            near.sendall(b"HTTP/1.1 403 Forbidden\r\nX-Proxy-Rule: refused\r\n\r\n")
        elif method == "CONNECT":
            tunnel(near, target, b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far = dial(urlsplit(target).netloc)
            far.sendall(request)
            join(near, far)
    except OSError:
        near.sendall(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")


def socks(near):
    near.recv(4096)
    near.sendall(bytes([5, 0]))
    request = near.recv(4096)
    host = request[5:-2].decode() if request[3] == 3 else socket.inet_ntoa(request[4:8])
    port = int.from_bytes(request[-2:], "big")
    address = f"{host}:{port}"
    if is_refused(address):
        near.sendall(bytes([5, 2, 0, 1]) + bytes(6))
    else:
        tunnel(near, address, bytes([5, 0, 0, 1]) + bytes(6))


def relay(near):
    join(near, dial(options.to))


def server(near):
    request = near.recv(4096)
    if options.log:
        with open(options.log, "ab") as log:
            log.write(request)
    near.sendall(f"HTTP/1.1 {options.status} No\r\nServer: far\r\n\r\nno".encode())


def forward(datagram, caller):
    far = dial(options.to or "", socket.SOCK_DGRAM)
    far.send(datagram)
    listener.sendto(far.recv(4096), caller)


def converse(near):
    with near:
        {"http": http, "socks": socks, "relay": relay, "server": server}[options.role](near)


datagrams = options.role == "udp-relay"
listener, place = open_socket(
    options.listen, socket.SOCK_DGRAM if datagrams else socket.SOCK_STREAM
)
listener.bind(place)
if not datagrams:
    listener.listen(64)
if os.fork():
    os._exit(0)
for stream in range(3):
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
while True:
    if datagrams:
        threading.Thread(target=forward, args=listener.recvfrom(4096)).start()
    else:
        threading.Thread(target=converse, args=listener.accept()[:1]).start()
