from .reading import read_table as read_table
from .table import Table as Table
from .writing import write_table as write_table
