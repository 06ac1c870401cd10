<!-- Work for xsltproc: `count` is slow, and is called for every item. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/"><xsl:apply-templates select="//item"/></xsl:template>
  <xsl:template match="item"><xsl:call-template name="count"/><xsl:call-template name="label"/></xsl:template>
  <xsl:template name="count"><xsl:value-of select="count(preceding::item[@n mod 3 = 0])"/></xsl:template>
  <xsl:template name="label"><xsl:value-of select="@n"/></xsl:template>
</xsl:stylesheet>
