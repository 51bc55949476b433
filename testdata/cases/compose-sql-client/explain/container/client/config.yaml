################################################################################
#  flinklab-hidden-2
#  flinklab-hidden-3
#  flinklab-hidden-4
#  flinklab-hidden-5
#  flinklab-hidden-6
#  flinklab-hidden-7
#  flinklab-hidden-8
#
#      flinklab-hidden-9
#
#  flinklab-hidden-10
#  flinklab-hidden-11
#  flinklab-hidden-12
#  flinklab-hidden-13
#  flinklab-hidden-14
################################################################################

# flinklab-hidden-15
# flinklab-hidden-16
env:
  java:
    opts:
      all: --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED
#  # flinklab-hidden-17
#  flinklab-hidden-18
#    flinklab-hidden-19
#    flinklab-hidden-20
#    flinklab-hidden-21

#flinklab-hidden-22
# flinklab-hidden-23
#flinklab-hidden-22

jobmanager:
  # flinklab-hidden-24
  # flinklab-hidden-25
  # flinklab-hidden-26
  # flinklab-hidden-27
  #
  # flinklab-hidden-28
  # flinklab-hidden-29
  bind-host: localhost
  rpc:
    # flinklab-hidden-30
    # flinklab-hidden-31
    # flinklab-hidden-32
    # flinklab-hidden-33
    # flinklab-hidden-34
    # flinklab-hidden-35
    # flinklab-hidden-36
    # flinklab-hidden-37
    address: localhost
    # flinklab-hidden-38
    port: 6123
  memory:
    process:
      # flinklab-hidden-39
      # flinklab-hidden-40
      size: 1600m
  execution:
    # flinklab-hidden-41
    # flinklab-hidden-42
    # flinklab-hidden-43
    failover-strategy: region

taskmanager:
  # flinklab-hidden-44
  # flinklab-hidden-45
  # flinklab-hidden-26
  # flinklab-hidden-27
  #
  # flinklab-hidden-28
  # flinklab-hidden-29
  bind-host: localhost
  # flinklab-hidden-46
  # flinklab-hidden-47
  # flinklab-hidden-48
  #
  # flinklab-hidden-49
  # flinklab-hidden-50
  #
  # flinklab-hidden-51
  # flinklab-hidden-52
  host: localhost
  # flinklab-hidden-53
  numberOfTaskSlots: 1
  memory:
    process:
      # flinklab-hidden-54
      #
      # flinklab-hidden-55
      # flinklab-hidden-56
      # flinklab-hidden-57
      size: 1728m

parallelism:
  # flinklab-hidden-58
  default: 1

# # flinklab-hidden-59
# # flinklab-hidden-60
# # flinklab-hidden-61
# # flinklab-hidden-62
# # flinklab-hidden-63
# flinklab-hidden-64
#   flinklab-hidden-65

#flinklab-hidden-22
# flinklab-hidden-66
#flinklab-hidden-22

# flinklab-hidden-67
#   # flinklab-hidden-68
#   flinklab-hidden-69
#   # flinklab-hidden-70
#   # flinklab-hidden-71
#   # flinklab-hidden-72
#   #
#   # flinklab-hidden-73
#   # flinklab-hidden-74
#   flinklab-hidden-75
#   flinklab-hidden-76
#     # flinklab-hidden-77
#     # flinklab-hidden-78
#     # flinklab-hidden-79
#     flinklab-hidden-80
#     flinklab-hidden-81
#       # flinklab-hidden-82
#       # flinklab-hidden-83
#       # flinklab-hidden-84
#       flinklab-hidden-85

#flinklab-hidden-22
# flinklab-hidden-86
#flinklab-hidden-22

# flinklab-hidden-87
# flinklab-hidden-88

# # flinklab-hidden-89
# flinklab-hidden-90
#   flinklab-hidden-91
#     flinklab-hidden-92
#     flinklab-hidden-93
#     flinklab-hidden-94
#     flinklab-hidden-95
#     flinklab-hidden-96
#     flinklab-hidden-97
#     flinklab-hidden-98
#     flinklab-hidden-99
#     # flinklab-hidden-100
#     # flinklab-hidden-101
#     flinklab-hidden-102
#     # flinklab-hidden-103
#     # flinklab-hidden-104
#     flinklab-hidden-105
#     # flinklab-hidden-106
#     flinklab-hidden-107


# flinklab-hidden-108
#   flinklab-hidden-109
#     # flinklab-hidden-110
#     # flinklab-hidden-111
#     flinklab-hidden-112

#flinklab-hidden-22
# flinklab-hidden-113
#flinklab-hidden-22

rest:
  # flinklab-hidden-114
  address: localhost
  # flinklab-hidden-115
  # flinklab-hidden-116
  # flinklab-hidden-117
  #
  # flinklab-hidden-118
  # flinklab-hidden-119
  # flinklab-hidden-120
  # # flinklab-hidden-121
  # # flinklab-hidden-122
  # flinklab-hidden-123
  # # flinklab-hidden-124
  # flinklab-hidden-125

# flinklab-hidden-126
#   flinklab-hidden-127
#     # flinklab-hidden-128
#     # flinklab-hidden-129
#     flinklab-hidden-130
#   flinklab-hidden-131
#     # flinklab-hidden-132
#     # flinklab-hidden-129
#     flinklab-hidden-130

#flinklab-hidden-22
# flinklab-hidden-133
#flinklab-hidden-22

# flinklab-hidden-134
#   flinklab-hidden-135
#     # flinklab-hidden-136
#     # flinklab-hidden-137
#     #
#     # flinklab-hidden-138
#     # flinklab-hidden-139
#     #
#     # flinklab-hidden-140
#     # flinklab-hidden-141
#     # flinklab-hidden-142
#     #
#     # flinklab-hidden-143
#     # flinklab-hidden-144
#     # flinklab-hidden-145
#     # flinklab-hidden-146
#     flinklab-hidden-147

# flinklab-hidden-148
#   flinklab-hidden-149
#     # flinklab-hidden-150
#     # flinklab-hidden-151
#     #
#     # flinklab-hidden-152
#     # flinklab-hidden-153
#     # flinklab-hidden-154
#     flinklab-hidden-155

# flinklab-hidden-156
# flinklab-hidden-157
# flinklab-hidden-158
#
# flinklab-hidden-159
#   flinklab-hidden-160
#     flinklab-hidden-161
#       flinklab-hidden-162
#       flinklab-hidden-163
#       flinklab-hidden-164

#flinklab-hidden-22
# flinklab-hidden-165
#flinklab-hidden-22

# flinklab-hidden-166
# flinklab-hidden-167
# flinklab-hidden-168
# flinklab-hidden-169
# flinklab-hidden-170
# flinklab-hidden-171

# # flinklab-hidden-172
# # flinklab-hidden-173
# flinklab-hidden-174
#   flinklab-hidden-175
#     flinklab-hidden-176
#       flinklab-hidden-177
#       flinklab-hidden-178
#       flinklab-hidden-179
#       # flinklab-hidden-180
#       flinklab-hidden-181

#flinklab-hidden-22
# flinklab-hidden-182
#flinklab-hidden-22

# flinklab-hidden-76
#   flinklab-hidden-183
#     # flinklab-hidden-184
#     #
#     # flinklab-hidden-185
#     # flinklab-hidden-186
#     #
#     # flinklab-hidden-187
#     flinklab-hidden-188

#flinklab-hidden-22
# flinklab-hidden-189
#flinklab-hidden-22

# flinklab-hidden-190
#
# flinklab-hidden-191
#   flinklab-hidden-192
#     flinklab-hidden-64
#       # flinklab-hidden-193
#       # flinklab-hidden-194
#       flinklab-hidden-195

# flinklab-hidden-196
#   flinklab-hidden-126
#     # flinklab-hidden-197
#     flinklab-hidden-198
#     # flinklab-hidden-199
#     flinklab-hidden-200
#   flinklab-hidden-192
#     flinklab-hidden-64
#       # flinklab-hidden-201
#       flinklab-hidden-195
#       # flinklab-hidden-202
#       flinklab-hidden-203

