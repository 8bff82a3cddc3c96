"""Four workers share a lock, which another thread takes for two seconds."""

import threading
import time

lock = threading.Lock()
waits: list[float] = []


def fetch() -> None:
    time.sleep(0.04)


def save() -> None:
    start = time.monotonic()
    with lock:
        waits.append(time.monotonic() - start)
    time.sleep(0.02)


def crawl(until: float) -> None:
    while time.monotonic() < until:
        fetch()
        save()


workers = [threading.Thread(target=crawl, args=[time.monotonic() + 5], name=f"worker-{n}") for n in range(4)]
for worker in workers:
    worker.start()
time.sleep(1.5)
with lock:
    time.sleep(2)
for worker in workers:
    worker.join()
print(sum(waits), "seconds of waiting")
