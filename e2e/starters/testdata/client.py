"""Usage: client.py CLASS write|read|intrude

Uses the service "it" through its usual client, with only the variables of tsbup exec.
read prints what write stored. intrude reads with a wrong password.
"""
import json
import smtplib
import subprocess
import sys
from os import environ
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

starter, verb = sys.argv[1:]
write, uri = verb == "write", environ["IT_URI"]
if verb == "intrude":
    uri = uri.replace("@", "wrong@", 1)
    environ["AWS_SECRET_ACCESS_KEY"] = "wrong"
fetch = build_opener(ProxyHandler({})).open


def mysql():
    import pymysql
    u = urlsplit(uri)
    cursor = pymysql.connect(host=u.hostname, port=u.port, user=u.username, password=unquote(u.password), database=u.path[1:], autocommit=True).cursor()
    if write:
        cursor.execute("CREATE TABLE t AS SELECT 'kept' AS v")
    cursor.execute("SELECT v FROM t")
    return cursor.fetchone()[0]


def pgvector():
    import psycopg2
    with psycopg2.connect(uri) as connection, connection.cursor() as cursor:
        if write:
            cursor.execute("CREATE TABLE t (v text, e vector(2)); INSERT INTO t VALUES ('far', '[9,9]'), ('kept', '[1,1]')")
        cursor.execute("SELECT v FROM t ORDER BY e <-> '[0,0]'")
        return cursor.fetchone()[0]


def mongodb():
    import pymongo
    collection = pymongo.MongoClient(uri, journal=True).get_default_database().t
    if write:
        collection.insert_one({"v": "kept"})
    return collection.find_one()["v"]


def valkey():
    import redis
    client = redis.from_url(uri, decode_responses=True)
    if write:
        client.set("v", "kept")
    return client.get("v")


def rabbitmq():
    import pika
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        if write:
            channel.confirm_delivery()
            channel.queue_declare("q", durable=True)
            channel.basic_publish("", "q", b"kept", pika.BasicProperties(delivery_mode=pika.DeliveryMode.Persistent))
        assert b"RabbitMQ" in fetch(environ["IT_MANAGEMENT_URI"]).read()
        return channel.basic_get("q")[2].decode()  # With no acknowledgement, it stays in the queue.


def nats():
    return subprocess.check_output(["nats-client"] + ["kept"] * write, env=environ | {"IT_URI": uri}, text=True)


def s3():
    import boto3
    from botocore.config import Config
    assert environ["AWS_ENDPOINT_URL_S3"].startswith("http://127.0.0.1:")  # Or the SDK would turn to Amazon.
    client = boto3.client("s3", config=Config(proxies={}))
    if write:
        client.put_object(Bucket=environ["IT_BUCKET"], Key="v", Body=b"kept" + b" " * 100_000)
    return client.get_object(Bucket=environ["IT_BUCKET"], Key="v")["Body"].read().decode().strip()


def mailpit():
    if write:
        with smtplib.SMTP(environ["IT_HOST"], int(environ["IT_PORT"]), "client.invalid") as smtp:
            smtp.login("any", "thing")
            smtp.sendmail("app@example.invalid", "user@example.invalid", "Subject: kept\r\n\r\nHello.")
    return json.load(fetch(environ["IT_WEB_URI"] + "/api/v1/messages"))["messages"][0]["Subject"]


print(globals()[starter]())
