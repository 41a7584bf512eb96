"""Pool processes that start as fresh interpreters, as they do on macOS."""

from cluster import on


@on("sqlite")
def test_a_batch_under_spawn(cluster):
    (cluster.folder / "spawned").touch()
    cluster.write()
    assert cluster.run("in") == 0
    assert (cluster.folder / "spawned").read_text() == "yes"
    assert "Traceback" not in cluster.log()
    cluster.assert_recovers()
