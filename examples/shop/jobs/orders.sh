#!/bin/sh
export FLINK_CONF_DIR=../conf
flink run -p 2 -Dexecution.checkpointing.timout=20min orders.jar
