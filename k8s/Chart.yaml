# The templates read the files of base, overlays and monitoring, so each object has one source.
apiVersion: v2
name: broadsheet
description: Transactional replication for SQL Server and PostgreSQL, through Kafka
version: 0.1.0-SNAPSHOT
kubeVersion: ">=1.29.0-0"
