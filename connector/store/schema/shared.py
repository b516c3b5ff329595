"""Single values that all workers share."""

from sqlalchemy import Text

from lector.connector.store.schema.base import key, keyed, required

counters = keyed("counters", key("name", Text), required("value"))

facts = keyed("facts", key("name", Text), required("value", Text))
