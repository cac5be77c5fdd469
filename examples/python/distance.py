"""Ask a cluster for the topological distances between random graphs, with nothing but gRPC.

From the repository's root, with grpcio and grpcio-tools installed:

    mkdir -p build/stubs
    python -m grpc_tools.protoc -I proto --python_out=build/stubs --grpc_python_out=build/stubs \
        proto/connectome/v1/*.proto
    export CONNECTOME_CERTS=$(connectome certs init)
    PYTHONPATH=build/stubs connectome up -- python examples/python/distance.py
"""

import os
import sys
from array import array
from collections.abc import Sequence
from pathlib import Path
from random import Random

import grpc
from connectome.v1 import (
    analysis_pb2,
    blob_pb2,
    coordinator_pb2,
    data_pb2,
    graph_pb2,
    services_pb2_grpc,
)

CHUNK = 768 * 1024


def connect(address: str, certs: Path) -> grpc.Channel:
    """Open a channel as a client. The coordinator's certificate names its role, whatever its host."""
    credentials = grpc.ssl_channel_credentials(
        root_certificates=(certs / "ca.pem").read_bytes(),
        private_key=(certs / "client-key.pem").read_bytes(),
        certificate_chain=(certs / "client.pem").read_bytes(),
    )
    options = [("grpc.ssl_target_name_override", "connectome-coordinator"), ("grpc.enable_http_proxy", 0)]
    return grpc.secure_channel(address, credentials, options)


def upload(channel: grpc.Channel, values: Sequence[float]) -> data_pb2.Array:
    data = array("d", values).tobytes()
    chunks = (blob_pb2.WriteBlobRequest(chunk=data[i : i + CHUNK]) for i in range(0, len(data), CHUNK))
    blob = services_pb2_grpc.BlobServiceStub(channel).WriteBlob(chunks).blob
    return data_pb2.Array(blob=blob, type=data_pb2.ELEMENT_TYPE_FLOAT64, shape=[len(values)])


def download(channel: grpc.Channel, stored: data_pb2.Array) -> list[float]:
    responses = services_pb2_grpc.BlobServiceStub(channel).ReadBlob(blob_pb2.ReadBlobRequest(blob=stored.blob))
    return array("d", b"".join(response.chunk for response in responses)).tolist()


def distances(channel: grpc.Channel, nodes: int, graphs: dict[str, list[float]]) -> list[float]:
    """Return the distance matrix, row by row. A graph is its weights above the diagonal, row by row."""
    job = analysis_pb2.DistanceJob()
    for name, weights in graphs.items():
        job.comparison.members.add(name=name, graph=graph_pb2.Graph(nodes=nodes, condensed=upload(channel, weights)))
    request = coordinator_pb2.SubmitJobRequest(label="distance.py")
    request.spec.Pack(job)

    coordinator = services_pb2_grpc.CoordinatorServiceStub(channel)
    accepted = coordinator.SubmitJob(request).job
    *_, last = coordinator.WatchJob(coordinator_pb2.WatchJobRequest(id=accepted.id))
    result = analysis_pb2.DistanceResult()
    if not last.result.Unpack(result):
        sys.exit(f"job {accepted.id}: {last.job.error or 'cancelled'}")
    return download(channel, result.distances)


def main() -> None:
    nodes, random = 100, Random(1)
    weights = [random.random() for _ in range(nodes * (nodes - 1) // 2)]
    graphs = {
        "original": weights,
        "shifted": [weight + 0.1 for weight in weights],
        "shuffled": random.sample(weights, len(weights)),
    }
    with connect(os.environ["CONNECTOME_COORDINATOR"], Path(os.environ["CONNECTOME_CERTS"])) as channel:
        matrix = distances(channel, nodes, graphs)
    for i, name in enumerate(graphs):
        print(f"{name:10}", *(f"{d:.4f}" for d in matrix[i * len(graphs) : (i + 1) * len(graphs)]))


if __name__ == "__main__":
    main()
