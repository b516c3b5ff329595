"""Apache Kafka, one node, from its Maven jars."""

import base64
import subprocess
import uuid
from contextlib import closing

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import NewTopic

from lector.adapters.kafka.settings import KafkaSettings
from tests.services.install import installed, program
from tests.services.server import LOOPBACK, Server, free_port, self_signed, wait_for

JAAS = "org.apache.kafka.common.security"


class Kafka(Server):
    """`servers` is the plain listener. `listeners` also has SSL (with client certificates) and SASL ones."""

    username = "lector"
    password = "broker-secret"

    def __init__(self):
        libraries = installed("kafka") / "libs/*"
        quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        self._java = [program("java", "Java 17"), "-Xmx384m", *quick_start, "-cp", libraries]
        super().__init__()
        self.certificate, self.key = self_signed(self.folder)
        self.servers = f"{LOOPBACK}:{self.port}"
        secured = {name: f"{LOOPBACK}:{free_port()}" for name in ("SSL", "SASL_PLAINTEXT", "SASL_SSL")}
        self.listeners = {"PLAINTEXT": self.servers, **secured}

    def new_topic(self, partitions=3, name=None, **configs):
        name = name or f"topic-{uuid.uuid4().hex[:12]}"
        with closing(self.admin()) as admin:
            admin.create_topics([NewTopic(name, partitions, 1, topic_configs=configs)])
        # The broker knows a topic a moment before it leads its partitions.
        with closing(KafkaConsumer(bootstrap_servers=self.servers)) as consumer:
            wait_for(lambda: consumer.partitions_for_topic(name))
            consumer.end_offsets([TopicPartition(name, number) for number in range(partitions)])
        return name

    def settings(self, topic, **more):
        """Settings that read `topic` in a group of its own."""
        return KafkaSettings(**{"servers": self.servers, "topics": [topic], "group": f"of-{topic}", **more})

    def records(self, topic):
        """Everything in a topic now, each partition in order."""
        with closing(KafkaConsumer(bootstrap_servers=self.servers, auto_offset_reset="earliest")) as consumer:
            partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            consumer.assign(partitions)
            ends, records = consumer.end_offsets(partitions), []
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                records += [record for some in consumer.poll(200, 10_000).values() for record in some]
            return records

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.servers)

    def _launch(self):
        properties = self.folder / "server.properties"
        if not properties.exists():
            (self.folder / "keystore.pem").write_text(self.key.read_text() + self.certificate.read_text())
            properties.write_text("".join(f"{name}={value}\n" for name, value in self._properties().items()))
            self._format(properties)
        return self._spawn(*self._java, "kafka.Kafka", properties)

    def _format(self, properties):
        cluster = base64.urlsafe_b64encode(b"lector-test-node").decode().rstrip("=")
        command = [*self._java, "kafka.tools.StorageTool", "format", "--standalone", "-t", cluster]
        for bits in (256, 512):
            command += ["--add-scram", f"SCRAM-SHA-{bits}=[name={self.username},password={self.password}]"]
        subprocess.run([*command, "-c", properties], check=True, capture_output=True)

    def _ready(self):
        return b"Kafka Server started" in self.log.read_bytes()

    def _properties(self):
        controller = f"{LOOPBACK}:{free_port()}"
        listeners = ",".join(
            f"{name}://{at}" for name, at in {**self.listeners, "CONTROLLER": controller}.items()
        )
        logins = {
            "plain": f'{JAAS}.plain.PlainLoginModule required user_{self.username}="{self.password}";',
            "scram-sha-256": f"{JAAS}.scram.ScramLoginModule required;",
            "scram-sha-512": f"{JAAS}.scram.ScramLoginModule required;",
            # By default the broker takes unsigned tokens, and checks their dates and scope.
            "oauthbearer": f"{JAAS}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="reading";',
        }
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.bootstrap.servers": controller,
            "controller.listener.names": "CONTROLLER",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,"
            + ",".join(f"{name}:{name}" for name in self.listeners),
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "share.coordinator.state.topic.replication.factor": 1,
            "group.initial.rebalance.delay.ms": 0,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
            "group.min.session.timeout.ms": 1000,
            "log.cleaner.dedupe.buffer.size": 2**21,
            "log.retention.ms": -1,
            "num.network.threads": 1,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "keystore.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            **{
                f"listener.name.{listener}.{mechanism}.sasl.jaas.config": login
                for listener in ("sasl_plaintext", "sasl_ssl")
                for mechanism, login in logins.items()
            },
        }
