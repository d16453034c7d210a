"""Uploads by the real boto3, whose code the AWS CLI shares, must stay on this machine.

Every run is offline, and no client may ask a metadata service for credentials.
"""

import importlib.util

import pytest
from cli.scratch_project import marks_in
from forge.rehearsal import CHECKOUT, MAKE_DIST, add_tools, job, rehearse

WHEEL = "demo_pkg-1.0-py3-none-any.whl"
NO_METADATA = ("--env", "AWS_EC2_METADATA_DISABLED=true")
CLIENT = """
import boto3, os
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError
s3 = boto3.client("s3")
assert s3.meta.endpoint_url.startswith("http://127.0.0.1:")
in_parts = TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)
large = bytes(range(251)) * 50_000
"""


def python(script, **keys):
    return {"shell": "python3 {0}", "run": CLIENT + script, **keys}


@pytest.fixture
def boto3(project, need):
    need(importlib.util.find_spec("boto3"), "boto3")
    add_tools(project, need, "python3")


def test_uploads_reach_later_jobs_and_wheels_are_kept(project, boto3):
    project.write({"make_dist.py": MAKE_DIST})
    upload = f"""
open("large", "wb").write(large)
s3.upload_file("dist/{WHEEL}", "data.example", "whl/torch-2.9+cu128/{WHEEL}", {{"ACL": "public-read"}})
s3.upload_file("large", "data.example", "large", Config=in_parts)
s3.put_object_acl(Bucket="data.example", Key="large", ACL="public-read")
s3.copy({{"Bucket": "data.example", "Key": "large"}}, "other", "copy", Config=in_parts)
for key in ("../a <&>", "deleted"):
    s3.put_object(Bucket="data.example", Key=key, Body=b"text")
s3.delete_object(Bucket="data.example", Key="deleted")
"""
    download = """
s3.download_file("other", "copy", "copy", Config=in_parts)
assert open("copy", "rb").read() == large
print("@@", *(item["Key"] for item in s3.list_objects_v2(Bucket="data.example")["Contents"]), sep="|")
print("@@", s3.list_objects_v2(Bucket="data.example", Prefix="whl/", Delimiter="/")["CommonPrefixes"], sep="")
try:
    s3.download_file("public", "weights", "weights")
except ClientError as error:
    print("@@", error.response["Error"]["Code"], sep="")
"""
    elsewhere = {"AWS_ENDPOINT_URL": "https://storage.invalid", "AWS_ACCESS_KEY_ID": "${{ secrets.NONE }}"}
    jobs = {
        "a": job(CHECKOUT, "python3 make_dist.py 1.0", python(upload, env=elsewhere)),
        "b": job(python(download), {"uses": "actions/download-artifact@v8"}, "echo @@$(ls)", needs="a"),
    }
    output = rehearse(project, jobs, *NO_METADATA)
    assert marks_in(output) == [
        f"|../a <&>|large|whl/torch-2.9+cu128/{WHEEL}",
        "[{'Prefix': 'whl/torch-2.9+cu128/'}]",
        "404",
        "copy",
    ]
    assert "what was uploaded to s3://data.example stayed on this machine" in output
    assert "s3://public holds only what this run uploaded" in output
    [kept] = project.state.rglob(WHEEL)
    assert kept.match(f"s3-data.example/whl/torch-2.9+cu128/{WHEEL}")


def test_real_keys_reach_a_step_only_with_an_endpoint_that_the_user_chose(project):
    show = 'echo "@@${AWS_ENDPOINT_URL_S3##*/} ${AWS_SECRET_ACCESS_KEY:0:4}"'
    login = {
        "uses": "aws-actions/configure-aws-credentials@v4",
        "with": {"aws-region": "r", "aws-access-key-id": "id", "aws-secret-access-key": "${{ secrets.KEY }}"},
    }
    own_server = {"AWS_ENDPOINT_URL_S3": "http://localhost:9000", "AWS_SECRET_ACCESS_KEY": "test"}
    jobs = job(login, show, {"run": show, "env": own_server})
    secret = ("--secret", "KEY=made-up-for-this-test")
    assert marks_in(rehearse(project, jobs, *secret)) == ["s3 rehe", "localhost:9000 test"]
    chosen = ("--env", "AWS_ENDPOINT_URL_S3=https://storage.invalid")
    assert marks_in(rehearse(project, None, *secret, *chosen)) == [
        "storage.invalid made",
        "localhost:9000 test",
    ]
