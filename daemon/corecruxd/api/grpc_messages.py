"""The messages of wire/dataplane.proto, built at run time: generated code would suit only some protobuf releases."""

from types import SimpleNamespace

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PACKAGE = "corecrux.dataplane.v1"

# Fields are numbered from 1 in this order, and an enum's values from 0. `*` marks a repeated field.
_FIELDS = {
    "AppendBatchRequest": """tenant_id:string stream_type:string stream_id:string events:*AppendEvent
        expected_next_seq:uint64""",
    "AppendEvent": "event_id:string occurred_at:string event_type:string content_type:string payload:bytes",
    "AppendBatchResponse": "results:*AppendResult write_confirmation:WriteConfirmation",
    "AppendResult": """status:Status seq:uint64 location:FrameLocation payload_hash:bytes header_hash:bytes
        shard_map_version:uint64 error_code:string error_message:string""",
    "WriteConfirmation": "commit_seq:uint64 segment_id:uint64 receipt_hash:bytes vault_signature:bytes key_id:string",
    "ReadStreamRequest": """tenant_id:string stream_type:string stream_id:string from_seq_inclusive:uint64
        max_events:uint32 mode:Mode tail_events:uint32""",
    "ReadStreamResponse": """seq:uint64 event_id:string occurred_at:string ingested_at:string event_type:string
        content_type:string payload:bytes location:FrameLocation""",
    "FrameLocation": "shard_id:uint64 segment_id:uint64 offset:uint64 epoch:uint64",
}
_ENUMS = {"Status": "APPENDED DUPLICATE_COMMITTED REJECTED DUPLICATE_IN_BATCH", "Mode": "DECODED RAW_FRAMES"}


def describe() -> descriptor_pb2.FileDescriptorProto:
    file = descriptor_pb2.FileDescriptorProto(name="dataplane.proto", package=PACKAGE, syntax="proto3")
    for message_name, fields in _FIELDS.items():
        message = file.message_type.add(name=message_name)
        for number, declared in enumerate(fields.split(), 1):
            name, kind = declared.replace("*", "").split(":")
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if "*" in declared else field.LABEL_OPTIONAL
            if kind in _ENUMS:
                enum = message.enum_type.add(name=kind)
                for value, value_name in enumerate(_ENUMS[kind].split()):
                    enum.value.add(name=value_name, number=value)
                field.type, field.type_name = field.TYPE_ENUM, f".{PACKAGE}.{message_name}.{kind}"
            elif kind in _FIELDS:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{PACKAGE}.{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    return file


def _classes() -> SimpleNamespace:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(describe())
    found = {name: pool.FindMessageTypeByName(f"{PACKAGE}.{name}") for name in _FIELDS}
    return SimpleNamespace(**{name: message_factory.GetMessageClass(each) for name, each in found.items()})


MESSAGES = _classes()
