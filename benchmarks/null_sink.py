"""A PulseAudio server of our own, with a null sink that we record."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np

from benchmarks.pitch_recordings import RATE

PROGRAMS = ("pulseaudio", "pactl", "parec", "ffmpeg")
_FRAME_BYTES = 4


class NullSink:
    def __init__(self, address, environment):
        self.address, self._environment = address, environment
        self.heard_at = None
        self._data = bytearray()

    def control(self, *words):
        return subprocess.run(["pactl", *words], env=self._environment, capture_output=True, text=True, check=False)

    def forget(self):
        self._data, self.heard_at = bytearray(), None

    @property
    def seconds(self):
        return len(self._data) / _FRAME_BYTES / RATE

    @property
    def channels(self):
        data = bytes(self._data)
        return np.frombuffer(data[: len(data) // _FRAME_BYTES * _FRAME_BYTES], "<i2").reshape(-1, 2).T / 32768

    def record(self, stream):
        while data := stream.read(_FRAME_BYTES * RATE // 200):
            self._data += data
            if self.heard_at is None and np.abs(np.frombuffer(data, "<i2")).max() > 1000:
                self.heard_at = time.perf_counter()


@contextmanager
def null_sink(*preferred_devices):
    """Other devices are not recorded. The first is the default, and is module 0."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        address = f"unix:{home}/socket"
        environment = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": address}

        def start(*command, **options):
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        sink = NullSink(address, environment)
        modules = [f"module-null-sink sink_name={name}" for name in (*preferred_devices, "test")]
        modules.append(f"module-native-protocol-unix socket={home}/socket auth-anonymous=1")
        loading = (f"--load={module}" for module in modules)
        server = start("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *loading)
        while sink.control("info").returncode:
            assert server.poll() is None, "PulseAudio did not start"
        recording = f"--device=test.monitor --format=s16le --rate={RATE} --channels=2 --latency-msec=20"
        recorder = start("parec", *recording.split(), stdout=subprocess.PIPE)
        reader = threading.Thread(target=sink.record, args=(recorder.stdout,))
        recorder.stdout.peek()  # An idle null sink takes up to two seconds to wake.
        reader.start()
        stack.callback(reader.join)
        stack.callback(recorder.kill)
        yield sink
