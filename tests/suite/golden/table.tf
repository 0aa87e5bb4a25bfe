resource "aws_dynamodb_table" "_1_forum" {
  name             = "1.forum"
  billing_mode     = "PROVISIONED"
  read_capacity    = 20
  write_capacity   = 5
  hash_key         = "$\u007bpk}"
  range_key        = "%\u007bsk}"
  stream_enabled   = true
  stream_view_type = "NEW_IMAGE"

  attribute {
    name = "$\u007bpk}"
    type = "S"
  }

  attribute {
    name = "%\u007bsk}"
    type = "S"
  }

  attribute {
    name = "a\"b\\c"
    type = "S"
  }

  attribute {
    name = "$$\u007bn}"
    type = "N"
  }

  attribute {
    name = "line\u000abreak"
    type = "B"
  }

  attribute {
    name = "</td><i>é"
    type = "S"
  }

  global_secondary_index {
    name               = "by.state"
    hash_key           = "a\"b\\c"
    range_key          = "$$\u007bn}"
    projection_type    = "INCLUDE"
    non_key_attributes = ["title", "x|y`z"]
    read_capacity      = 20
    write_capacity     = 5
  }

  global_secondary_index {
    name            = "by-digest"
    hash_key        = "line\u000abreak"
    projection_type = "KEYS_ONLY"
    read_capacity   = 20
    write_capacity  = 5
  }

  local_secondary_index {
    name            = "by_day"
    range_key       = "</td><i>é"
    projection_type = "ALL"
  }

  ttl {
    attribute_name = "$\u007bttl}"
    enabled        = true
  }

  lifecycle {
    prevent_destroy = true
  }
}
