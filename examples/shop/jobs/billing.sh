#!/bin/sh
export FLINK_CONF_DIR=../conf
flink run -Dexecution.checkpointing.interval=30s -Dtaskmanager.numberOfTaskSlots=4 billing.jar
